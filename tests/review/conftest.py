import io
import threading
from contextlib import ExitStack, contextmanager

import pytest
from openpyxl import Workbook
from playwright.sync_api import sync_playwright

from pytheas_core.review import Access, listen, server
from tests.review.browsing import Screen
from tests.review.calling import Reviewer


@pytest.fixture
def site(wary_site):
    return wary_site


@pytest.fixture
def serve(site):
    """Start the app on a free loopback port, and return its `Access`."""

    @contextmanager
    def running(**options):
        access = Access(home=site.home, port=0, owner="tester", **options)
        app = server(site.workspace, access)
        thread = threading.Thread(target=app.run, args=([listen(access)],))
        thread.start()
        try:
            yield access
        finally:
            app.should_exit = True
            thread.join()

    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(running(**options))


@pytest.fixture
def reviewer(serve):
    return Reviewer(serve())


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"))


@pytest.fixture
def page(browser):
    """A new tab. A script's error fails the test, and so does a prompt, such as that about unsaved changes."""
    with browser.new_context(viewport={"width": 1400, "height": 1000}) as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.type), dialog.accept()))
        yield page
    assert not faults


@pytest.fixture
def screen(serve, page):
    access = serve()
    page.goto(access.entrance)
    return Screen(page, access.address)


@pytest.fixture
def workbook():
    """Return the bytes of a workbook, given each sheet as CSV text."""

    def made(**sheets):
        book, file = Workbook(), io.BytesIO()
        book.remove(book.active)
        for name, text in sheets.items():
            sheet = book.create_sheet(name)
            for line in text.splitlines():
                sheet.append(line.split(","))
        book.save(file)
        return file.getvalue()

    return made


@pytest.fixture(params=["duckdb", "postgresql"])
def on_each_warehouse(request, site):
    if request.param == "postgresql":
        site.configure(warehouse=request.getfixturevalue("postgres_url"))
