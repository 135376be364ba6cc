import random
import re

import pytest

from iiifwr.errors import IiifwrError
from iiifwr.geometry import Box
from iiifwr.harvest.layout import fit_lines, page_lines, read_layout
from iiifwr.harvest.sources import harvest
from iiifwr.plugin.registry import Plugins
from tests.harvest.scans import scan
from tests.library import Leaf

PLUGINS = Plugins()
PAGE = b"""<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2013-07-15">
<Page imageWidth="100" imageHeight="200"><TableRegion><TableCell>
<TextLine><Coords points="10,20 60,20 60,40 10,40"/>
  <Word><Coords><Point x="10" y="20"/><Point x="30" y="40"/></Coords><TextEquiv><Unicode>in</Unicode></TextEquiv></Word>
  <TextEquiv index="2"><Unicode>im</Unicode></TextEquiv><TextEquiv index="1"><Unicode>in nomine</Unicode></TextEquiv>
</TextLine>
<TextLine><Baseline points="10,100 90,100"/></TextLine><TextLine/>
</TableCell></TableRegion></Page></PcGts>"""


def alto(box=(10, 20, 50, 20), page='WIDTH="100" HEIGHT="200"', unit="pixel", parts=""):
    place = 'HPOS="{}" VPOS="{}" WIDTH="{}" HEIGHT="{}"'.format(*box)
    return f"""<?xml version="1.0"?><alto xmlns="http://www.loc.gov/standards/alto/ns-v4#">
    <Description><MeasurementUnit>{unit}</MeasurementUnit></Description><Layout><Page {page}>{parts}<TextBlock>
    <TextLine {place}><String {place} CONTENT="in"/><SP/><String CONTENT="nomi"/><HYP CONTENT="-"/></TextLine>
    </TextBlock></Page></Layout></alto>""".encode()


def fitted(data, width=1000, height=2000):
    return fit_lines(read_layout(PLUGINS, data), width, height)


def test_page_lines_with_outlines_baselines_or_no_place():
    outlined, on_baseline = fitted(PAGE)
    assert (outlined.box, outlined.text, outlined.polygon[2]) == (Box(100, 200, 500, 200), "in nomine", (600, 400))
    assert outlined.words[0].box == Box(100, 200, 200, 200)
    assert on_baseline.box.y < 1000 < on_baseline.box.bottom


@pytest.mark.parametrize("points", ["10,20 60,20 60,40", "10 20 60 20 60 40", "(10.0, 20), (60, 20), (6e1, 40)"])
def test_alto_points_in_any_spelling(points):
    data = alto((0, 0, 0, 0)).replace(b"<SP/>", f'<Shape><Polygon POINTS="{points}"/></Shape>'.encode())
    assert [(line.box, line.text) for line in fitted(data)] == [(Box(100, 200, 500, 200), "in nomi-")]


def test_any_unit_and_page_size_lands_on_the_same_part_of_any_canvas():
    chance = random.Random(0)
    for _ in range(200):
        width, height, across, down = (chance.uniform(50, 30_000) for _ in range(4))
        part = Box(*(chance.uniform(0.01, 0.5) for _ in range(4)))
        box = part.moved(Box(0, 0, 1, 1), Box(0, 0, width, height))
        data = alto(box, f'WIDTH="{width}" HEIGHT="{height}"', chance.choice(["pixel", "mm10", "inch1200"]))
        (line,) = fitted(data, across, down)
        assert line.box == pytest.approx((part.x * across, part.y * down, part.w * across, part.h * down))


def test_a_page_without_a_size_is_measured_by_its_parts_or_taken_at_300_dpi():
    parts = '<PrintSpace HPOS="0" VPOS="0" WIDTH="100" HEIGHT="200"/>'
    assert fitted(alto(page="", unit="mm10", parts=parts))[0].box == Box(100, 200, 500, 200)
    assert fitted(alto(page='WIDTH="100"', unit="mm10"))[0].box == Box(100, 200, 500, 200)
    assert fitted(alto((400, 800, 2000, 800), page="", unit="inch1200"))[0].box == Box(100, 200, 500, 200)


def test_lines_reach_the_canvas_and_are_fetched_once(library, new_fetcher):
    sizeless = alto((15, 20, 75, 20), page='WIDTH="0" HEIGHT="0"')
    leaves = [Leaf(scan(150, 200), layout, canvas=(1000, 2000)) for layout in (alto(), PAGE, sizeless, None)]
    url = library.add_book("b", leaves)
    for fetcher in (new_fetcher(), new_fetcher()):
        (book,) = harvest([url], fetcher)
        *lines, none = (page_lines(fetcher, PLUGINS, page) for page in book.pages)
        assert [each[0].box for each in lines] == [pytest.approx(Box(100, 200, 500, 200))] * 3
        assert none == ()
    assert len(library.requests("layout")) == 3


def test_other_xml_beside_an_image_is_no_layout_but_a_broken_layout_is_named(fetcher, tmp_path):
    for name, data in {"1.jpg": scan(), "1.xml": b"<mix/>", "2.jpg": scan(), "2.xml": alto()[:-9]}.items():
        (tmp_path / name).write_bytes(data)
    (book,) = harvest([str(tmp_path)], fetcher)
    assert page_lines(fetcher, PLUGINS, book.pages[0]) == ()
    with pytest.raises(IiifwrError, match=r"2\.xml: The ALTO file is not well-formed"):
        page_lines(fetcher, PLUGINS, book.pages[1])


def test_other_encodings_and_leading_space():
    text = alto().decode().replace("nomi", "nomé")
    latin = text.replace('"1.0"', '"1.0" encoding="ISO-8859-1"').encode("latin-1")
    for data in (text.encode("utf-16"), text.encode("utf-8-sig"), latin, b"\n  " + text.encode()):
        assert fitted(data)[0].text == "in nomé-"


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (alto()[:-20], "ALTO file is not well-formed"),
        (alto().replace(b"?>", b'?><!DOCTYPE alto [<!ENTITY a "b">]>').replace(b'"in"', b'"&a;"'), "entities"),
        (b"<TEI/>", "not ALTO or PAGE"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(data, words):
    with pytest.raises(IiifwrError, match=words):
        read_layout(PLUGINS, data)


def test_any_spoiled_file_gives_lines_on_the_canvas_or_our_own_error():
    chance, read = random.Random(0), 0
    odd = [b'""', b'"-5"', b'"nan"', b'"1e999"', b'"1e-300"', b'"1,5"', b'"x"', b'"0"', b'"1 2 3"', b"<"]
    for _ in range(1000):
        sound = chance.choice([alto(), alto(unit="mm10"), PAGE])
        data = re.sub(rb'"[^"]*"', lambda found: chance.choice(odd) if chance.random() < 0.15 else found[0], sound)
        try:
            lines, read = fitted(data), read + 1
        except IiifwrError:
            continue
        assert all(
            line.box.area and line.box.within(Box(0, 0, 1000, 2000)) == pytest.approx(line.box) for line in lines
        )
    assert read > 300
