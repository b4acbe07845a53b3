import pytest

from pytheas_core.errors import BadHint, Refused
from pytheas_core.model import Hints
from pytheas_core.reading.text import decoding

WORDS = {
    "cp1252": ["Crème fraîche", "Größe", "Señor’s café", "€12"],
    "cp1250": ["Łódź", "Wrocław", "Świętokrzyskie", "Częstochowa"],
    "cp1251": ["Москва", "Новосибирск", "Нижний Новгород", "Казань"],
    "cp1253": ["Αθήνα", "Θεσσαλονίκη", "Πάτρα", "Ηράκλειο"],
    "cp1254": ["Şanlıurfa", "Eskişehir", "Muğla", "İstanbul Boğazı", "Çağdaş", "Düğün"],
    "cp932": ["東京都の人口", "おおさか", "サッポロ", "名古屋市"],
    "gb18030": ["北京市", "上海市", "广东省广州", "中国人民银行"],
    "mac-roman": ["Crème fraîche", "Müller", "Hôtel de la Forêt", "Genève"],
    **{name: ["Łódź", "東京", "café", "🙂"] for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32")},
}


def listing(words):
    return "id,name\n" + "".join(f"{i},{word}\n" for i, word in enumerate(words))


@pytest.mark.parametrize("name", WORDS)
def test_common_encodings_need_no_review(grid_of, name):
    grid = grid_of(listing(WORDS[name]).encode(name))
    assert grid.rows() == [["id", "name"], *([str(i), word] for i, word in enumerate(WORDS[name]))]
    assert not grid.doubts


@pytest.mark.parametrize(
    "word", ["£12", "5 €", "O’Neil", "a – b", "4°C", "café", "Müller", "Muñoz", "1\xa0000", "Álvaro", "Nicolò"]
)
def test_one_western_character_is_no_doubt(grid_of, word):
    grid = grid_of(listing([word, "plain"]).encode("cp1252"))
    assert (grid.rows()[1][1], grid.doubts) == (word, ())


@pytest.mark.parametrize(
    "words",
    [
        ["José", "£12"],
        ["résumé", "Amount (£)", "O’Neil"],
        ["Zürich", "Nestlé", "£1", "Women’s"],
        ["Café"],
        ["£bn", "don’t", "José", "25°C"],
    ],
)
def test_a_few_western_accents_and_symbols_are_no_doubt(grid_of, words):
    grid = grid_of(listing(words).encode("cp1252"))
    assert ([row[1] for row in grid.rows(2)], grid.doubts) == (words, ())


def test_an_accent_far_into_the_file_is_seen(grid_of, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 100_000)
    grid = grid_of(listing(["plain"] * 30_000 + ["café"]).encode("cp1252"))
    assert grid.rows(30_002) == [["30000", "café"]]
    assert grid.dialect.encoding == "cp1252"


def test_a_byte_that_the_encoding_lacks_is_placed_however_far_in(grid_of, monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 200_000)
    content = listing(["café"] * 30_000).encode() + b"7,\xff\n8,end\n"
    with pytest.raises(Refused, match=f"at byte {content.index(0xFF) + 1:,}\\."):
        grid_of(content, Hints(encoding="utf-8"))


def test_a_plausible_rival_is_a_doubt_that_each_option_closes(grid_of):
    content = listing(["Søren Muñoz", "José Müller"]).encode("cp1252")
    (doubt,) = grid_of(content).doubts
    answered = [grid_of(content, option.hints) for option in doubt.options]
    assert {grid.rows()[1][1] for grid in answered} >= {"Søren Muñoz", "Sřren Muńoz"}
    assert not any(grid.doubts for grid in answered)


@pytest.mark.parametrize(("utf8_rows", "western_rows"), [(3, 3), (2000, 1), (1, 40)])
def test_two_exports_joined_are_read_right_and_doubted(grid_of, utf8_rows, western_rows):
    content = listing(["Genève"] * utf8_rows).encode() + "7,Zürich\n".encode("cp1252") * western_rows
    grid = grid_of(content)
    assert {row[1] for row in grid.rows(2)} == {"Genève", "Zürich"}
    assert grid_of(content, grid.doubts[0].options[0].hints).rows() == grid.rows()


def test_another_alphabet_in_utf8_joined_to_a_western_export_is_doubted(grid_of):
    grid = grid_of(listing(["Москва"]).encode() + "1,Müller\n".encode("cp1252"))
    assert ([row[1] for row in grid.rows(2)], len(grid.doubts)) == (["Москва", "Müller"], 1)


def test_a_file_cut_within_a_character_is_doubted(grid_of):
    assert grid_of(listing(["Genève", "Zürich", "Malmö"]).encode()[:-2]).doubts


def test_a_pinned_encoding_that_does_not_fit_names_the_byte(refusal_of):
    refusal = refusal_of(b"a,b\n1,\xe9\n", Hints(encoding="utf-8"))
    assert refusal.cause == "encoding"
    assert "at byte 7" in refusal.message


@pytest.mark.parametrize("name", ["klingon", "base64"])
def test_an_unknown_encoding_is_a_bad_hint(grid_of, name):
    with pytest.raises(BadHint, match=name):
        grid_of("a,b\n", Hints(encoding=name))


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("mac-roman", ["Göttingen"]),
        ("mac-roman", ["Spieß"]),
        ("mac-roman", ["Noëlle"]),
        ("cp1252", ["naïve"]),
        ("cp1254", ["Akça", "Uludağ"]),
        ("cp1250", ["Łukasz"]),
        ("cp850", ["Over £25k"]),
        ("cp932", ["森", "治"]),
        ("euc-jp", ["青木", "香織", "国立市"]),
        ("cp949", ["박영미", "속초시"]),
    ],
)
def test_a_few_words_are_read_right_or_asked_about(grid_of, name, words):
    content = listing(words).encode(name)
    first = grid_of(content)
    readings = [grid_of(content, option.hints) for doubt in first.doubts for option in doubt.options] or [first]
    assert words in [[row[1] for row in grid.rows(2)] for grid in readings]


def test_iso_2022_jp_is_not_taken_for_ascii(grid_of):
    grid = grid_of("日付,摘要\n2024-03-01,振込\n".encode("iso2022_jp"))
    assert (grid.rows(), grid.doubts) == ([["日付", "摘要"], ["2024-03-01", "振込"]], ())


def test_chinese_is_not_taken_for_japanese_of_rare_characters(grid_of):
    grid = grid_of("交易日期,业务名称,证券,余额\n1,银行转账,资金,支出\n2,现金支取,账户,转入\n".encode("gbk"))
    assert (grid.rows(1, 1), grid.doubts) == ([["交易日期", "业务名称", "证券", "余额"]], ())
