"""Generate charts and diagrams, which have ruled lines and rows of numbers as tables do."""

from itertools import pairwise

from reportlab.graphics.charts.barcharts import HorizontalBarChart, VerticalBarChart
from reportlab.graphics.charts.linecharts import HorizontalLineChart
from reportlab.graphics.charts.piecharts import Pie
from reportlab.graphics.shapes import Drawing, Line, Rect, String
from reportlab.lib.colors import black, white
from reportlab.platypus import Flowable

from research.pdf.blocks import BlockWriter


def chart(writer: BlockWriter, width: float) -> Flowable:
    """Return a bar, line or pie chart, at times with a grid and a legend."""
    random = writer.random
    drawing = Drawing(width * random.uniform(0.6, 1), random.uniform(100, 260))
    if random.random() < 0.5:
        drawing.add(Rect(0, 0, drawing.width, drawing.height, fillColor=random.choice([None, writer.shade()])))
    count, series = random.randint(3, 12), random.randint(1, 3)
    plot = random.choice([VerticalBarChart] * 3 + [HorizontalBarChart, HorizontalLineChart, HorizontalLineChart, Pie])()
    plot.x, plot.y, plot.height = 45, 30, drawing.height - 45
    plot.width = drawing.width - random.choice([60, 110])
    values = [[random.randint(3, 99) for _ in range(count)] for _ in range(series)]
    if isinstance(plot, Pie):
        plot.data, plot.labels = values[0], [f"{writer.label(2)} {value}%" for value in values[0]]
        plot.width = plot.height
    else:
        plot.data = values
        plot.categoryAxis.categoryNames = [random.choice([str(2001 + n), writer.label(1)]) for n in range(count)]
        plot.categoryAxis.visibleGrid = random.random() < 0.25
        plot.valueAxis.visibleGrid = random.random() < 0.6
        plot.valueAxis.valueMin = 0
        plot.strokeColor = random.choice([None, black])
        spelling = random.choice([None, "%d", "%.1f"])
        if isinstance(plot, HorizontalLineChart):
            plot.lineLabelFormat = spelling
        else:
            plot.barLabelFormat, plot.barLabels.nudge = spelling, random.choice([-8, 8])
            plot.categoryAxis.style = random.choice(["parallel", "stacked"])
            for index in range(series):
                plot.bars[index].fillColor = writer.shade()
    drawing.add(plot)
    for index in range(random.choice([0, series + 1])):
        x, y = drawing.width - 55, drawing.height - 30 - 14 * index
        drawing.add(Rect(x, y, 7, 7, fillColor=writer.shade()))
        drawing.add(String(x + 11, y, writer.label(1), fontSize=8))
    return drawing


def diagram(writer: BlockWriter, width: float) -> Flowable:
    """Return labelled boxes joined by lines."""
    random = writer.random
    across, down = random.randint(2, max(2, int(width / 95))), random.randint(2, 5)
    step, rise = width / across, random.uniform(36, 60)
    drawing = Drawing(width, down * rise)
    places = [(column, row) for row in range(down) for column in range(across)]
    centres = [
        ((column + 0.5) * step + random.choice([0, 0, 0, 12]), (row + 0.5) * rise)
        for column, row in sorted(random.sample(places, random.randint(len(places) // 2 + 1, len(places))))
    ]
    for (x0, y0), (x1, y1) in pairwise(centres):
        for ends in random.choice([[(x0, y0, x1, y1)], [(x0, y0, x1, y0), (x1, y0, x1, y1)]]):
            drawing.add(Line(*ends))
    for x, y in centres:
        lines = random.randint(1, 2)
        drawing.add(Rect(x - 0.36 * step, y - 4 - 5 * lines, 0.72 * step, 8 + 10 * lines, fillColor=white))
        for line in range(lines):
            drawing.add(String(x, y + 5 * lines - 8 - 10 * line, writer.label(2), fontSize=8, textAnchor="middle"))
    return drawing
