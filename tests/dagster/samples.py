def sales(month, header="Order,Product,Units"):
    return f"{header}\n" + "".join(f"{month}{n:02},Item {n},{n * month}\n" for n in range(1, 9))


# Day or month first: only a reviewer can say.
VISITS = """Branch openings,,
,,
Branch,Opened,Visits
Coast,,
Gull Point,03/02/2024,301
Saltmarsh,04/05/2024,782
Eastquay,06/01/2024,125
Upland,,
High Fell,07/08/2024,556
Cragside,09/10/2024,522
Heather Cross,11/12/2024,345
,,
Source: door counters,,
"""
