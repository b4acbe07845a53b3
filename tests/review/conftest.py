import threading
from contextlib import ExitStack, contextmanager

import pytest

from pytheas_core.review import Access, listen, server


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
