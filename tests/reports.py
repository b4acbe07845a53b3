"""A monthly report in an awkward layout: a two-row header, groups, a control record and a note that looks like data."""

from calendar import month_name

from pytheas_core.model import Hints, Layout

DEPOTS = ("Ashby", "Brook End", "Carr Lane", "Dunmow", "Elm Park", "Fenton", "Garth", "Holt", "Ings")


def size(month):
    return 3 + month % 5


def lines(month):
    count = size(month)
    depots = [f"{DEPOTS[at]},{100 * month + at},{7 * month + at}.5" for at in range(count)]
    return [
        f"Depot returns for {month_name[month]} 2026,,",
        f"Printed on 2026-{month:02}-28,,",
        "",
        "Depot,Pallets,Weight",
        "name,count,tonnes",
        "Northern region,,",
        *depots[:2],
        f"{'Southern' if month % 2 else 'Western'} region,,",
        *depots[2:],
        f"Budget for comparison,{900 + month},{80 + month}.5",
    ]


def report(month, change=lambda lines: lines):
    return "\n".join(change(lines(month))) + "\n"


def path(month):
    return f"depots/returns_2026-{month:02}.csv"


def layout(month):
    last = 7 + size(month)
    return Layout(context=(1, 2), header=(4, 5), first=6, last=last, subheaders=(6, 9), footnotes=(last + 1,))


def correction(month):
    return Hints(layouts=(layout(month),))


def pallets(*months):
    return [100 * month + at for month in months for at in range(size(month))]
