"""Archives and workbooks, as bytes."""

import io
import zipfile

import openpyxl


def zipped(*members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in members:
            file.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def workbook(change=lambda sheet: None, **sheets):
    book = openpyxl.Workbook()
    for name, cells in sheets.items():
        sheet = book.create_sheet(name)
        for place, value in cells.items():
            sheet[place] = value
        change(sheet)
    book.save(out := io.BytesIO())
    return out.getvalue()


def open_document(rows, styles=""):
    """Return an .ods file with one sheet, May, given the XML of its rows and of its styles."""
    prefixes = {
        "office": "office",
        "table": "table",
        "style": "style",
        "number": "datastyle",
        "fo": "xsl-fo-compatible",
    }
    spaces = " ".join(
        f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for key, name in prefixes.items()
    )
    content = (
        f"<office:document-content {spaces}><office:automatic-styles>{styles}</office:automatic-styles><office:body>"
        f'<office:spreadsheet><table:table table:name="May">{rows}</table:table></office:spreadsheet>'
        "</office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped(("mimetype", kind), ("META-INF/manifest.xml", "<manifest/>"), ("content.xml", content))
