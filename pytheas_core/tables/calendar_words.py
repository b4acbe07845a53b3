"""Names of months and weekdays in English, French, German, Spanish, Italian, Dutch and Portuguese."""

from pytheas_core.discovery import fold

_MONTHS = (
    "january janvier janv januar jänner jän enero ene gennaio gen januari janeiro jan",
    "february février févr fév februar febrero febbraio februari fevereiro feb",
    "march mars märz maerz mär mrz marzo maart mrt março mar",
    "april avril avr abril abr aprile apr",
    "may mai mayo maggio mag mei maio",
    "june juin juni junio giugno giu junho jun",
    "july juillet juil juli julio luglio lug julho jul",
    "august août agosto ago augustus aug",
    "september septembre septiembre settembre setembro set sept sep",
    "october octobre oktober okt octubre ottobre ott outubro out oct",
    "november novembre noviembre novembro nov",
    "december décembre dezember dez diciembre dic dicembre dezembro dec",
)
_WEEKDAYS = (
    "monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat sun",
    "lundi mardi mercredi jeudi vendredi samedi dimanche",
    "montag dienstag mittwoch donnerstag freitag samstag sonntag mo di mi do fr sa so",
    "lunes martes miércoles jueves viernes sábado domingo",
    "lunedì martedì mercoledì giovedì venerdì sabato domenica",
    "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag",
)

MONTHS = {name: number for number, names in enumerate(_MONTHS, 1) for name in fold(names).split()}
WEEKDAYS = frozenset(fold(" ".join(_WEEKDAYS)).split())
