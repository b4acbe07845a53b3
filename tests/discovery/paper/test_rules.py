from collections import Counter

import pytest

from pytheas_core.discovery.paper.column_rules import COLUMN_RULES
from pytheas_core.discovery.paper.confidence import fire_rules
from pytheas_core.discovery.paper.line_rules import LINE_RULES
from pytheas_core.discovery.paper.signatures import signatures_of_rows

# For each rule, a column on whose top cell it fires, and a like one on which it does not.
COLUMN_EXAMPLES = {
    "digits_of_one_width": ("12|34", "12|345"),
    "all_digits": ("1|234", "1|2.5"),
    "all_numbers": ("-1|2,000.5", "1|two"),
    "digits_then_one_symbol": ("1.5|22.25", "1.5|2,5"),
    "one_symbol_set_without_space": ("a1|2b", "a 1|b 2"),
    "one_symbol_set_of_two_or_more": ("a 1|2 b", "a|b"),
    "forward_opens_with_digits": ("1a|2-", "a1|b2"),
    "backward_opens_with_digits": ("a1|-2", "1a|2b"),
    "forward_3_symbols_no_space": ("a-1|b-2/", "a 1|b 2"),
    "backward_3_symbols_no_space": ("a-1|/b-2", "a-1|b-2/"),
    "forward_2_symbols_no_space": ("a1|b2/", "a1 c|b2 d"),
    "backward_2_symbols_no_space": ("a1|/b2", "c a1|d b2"),
    "forward_first_2_symbols_no_space": ("a1 c|b2 d", "a 1|b 2"),
    "backward_first_2_symbols_no_space": ("c a1|d b2", "a 1|b 2"),
    "forward_4_symbols": ("a b 1|c d e", "a b|c d"),
    "backward_4_symbols": ("1 a b|e c d", "a b|c d"),
    "forward_1_digit": ("1|2a", "1|22"),
    "backward_1_digit": ("1|a2", "1|22"),
    "forward_4_digits": ("2020|2021a", "2020a|2021a"),
    "backward_4_digits": ("2020|a2021", "202|203"),
    "forward_5_or_more_digits": ("123456|654321a", "1234|4321"),
    "backward_5_or_more_digits": ("12345|a54321", "1234|4321"),
    "all_upper_case": ("AB C|D", "AB|Cd"),
    "single_words_in_one_case": ("Oak|Birch", "Red Oak|White Birch"),
    "value_repeats_once": ("a|b|a", "a|a|a"),
    "value_repeats_twice_or_more": ("a|a|b|a|a", "a|a|b"),
    "one_length": ("ab|12", "ab|123"),
    "breaks_forward_first_symbol": ("a1|1|2", "1a|1|2"),
    "breaks_backward_first_symbol": ("1a|1|2", "a1|1|2"),
    "breaks_one_symbol_sequence": ("a|a b|c d", "a|a b"),
    "breaks_all_digits": ("1.5|1|2", "a|1.5|2"),
    "breaks_all_numbers": ("a|1.5|2", "-1|1.5|2"),
    "breaks_digits_then_one_symbol": ("1|1.5|2.5", "a|1|2"),
    "breaks_one_symbol_set_without_space": ("a|a1|2b", "a|a 1|b 2"),
    "breaks_forward_opens_with_digits": ("a|1a|2b", "1|a|b"),
    "breaks_backward_opens_with_digits": ("a|a1|b2", "1|a|b"),
    "breaks_forward_3_symbols_no_space": ("a-|a-1|b-2", "a-1/|a-1|b-2"),
    "breaks_backward_3_symbols_no_space": ("-1|a-1|b-2", "/a-1|a-1|b-2"),
    "breaks_forward_2_symbols_no_space": ("a|a1|b2", "a-|a-1|b-2"),
    "breaks_backward_2_symbols_no_space": ("1|a1|b2", "-1|a-1|b-2"),
    "breaks_one_case": ("TREE|Oak|Elm", "TREE|1|2"),
    "under_10_percent_of_shortest": ("a|" + "b" * 11, "a|" + "b" * 10),
    "under_30_percent_of_shortest": ("aa|" + "b" * 10, "aaa|" + "b" * 10),
    **{
        f"over_{n}0_percent_of_longest": ("a" * (n + 1) + "|" + "b" * 10, "a" * n + "|" + "b" * 10)
        for n in range(15, 20)
    },
    "breaks_text_of_one_length": ("code|ab|cd", "code|12|34"),
}

# The same for lines. The rule is tested on the first line, and "/" starts another.
LINE_EXAMPLES = {
    "first_value_aggregates": ("|Total|5", "North|Total"),
    "one_null_like_value": ("a|nd", "a|nd|nd"),
    "two_or_more_null_like_values": ("a|nd|..", "a|nd|"),
    "names_a_data_type": ("age|integer", "age|7"),
    "only_first_value_in_parentheses": ("(thousands)|", "(thousands)|5"),
    "no_value_past_first_cell_so_far": ("Title|/a|b", "a|b/Note|"),
    "first_cell_empty": ("|a", "a|"),
    "no_pattern_below": ("a/1/b", "a/1/2"),
    "all_snake_or_camel_case": ("unit_price|orderId", "unit_price|Order"),
    "all_values_upper_case": ("NAME|AGE", "NAME|7"),
    "counting_run_of_2": ("a|2020|2021", "a|2020|2031"),
    "counting_run_of_3": ("1990|2000|2010|7", "5|5|5"),
    "counting_run_of_4": ("4|3|2|1", "1|2|3|4|5"),
    "counting_run_of_5": ("1.0|2.0|3.0|4.0|5.0", "1|2|3||4|5"),
    "counting_run_of_6_or_more": ("1|2|3|4|5|6|7", "1|2|3|4|5"),
    "one_pair_of_ranges": ("Under 5|5 to 9", "Under 5|a|5 to 9"),
    "two_or_more_pairs_of_ranges": ("Under 5|5 to 9|10+", "Under 5|5 to 9"),
    "word_at_steady_interval": ("Men|Women|Men|Women", "Men|Men|a|b|Men"),
    "total_and_no_number": ("Region|Total", "Region|Total|5"),
    "total_and_counting_run": ("2020|2021|Total", "Total|2020|2021"),
    "opens_like_a_footnote": ("Note:|revised|", "Note:|1|2"),
    "data_dictionary_header_word": ("Field name|Size", "Farm|Size"),
}


def test_the_rules_are_those_of_table_3():
    assert Counter((rule.consequent, rule.group) for rule in COLUMN_RULES) == {
        ("D", "symbols"): 22, ("D", "case"): 2, ("D", "values"): 2, ("D", "length"): 1,
        ("N", "symbols"): 13, ("N", "case"): 1, ("N", "length"): 8,
    }  # fmt: skip
    assert Counter((rule.consequent, rule.group) for rule in LINE_RULES) == {
        ("D", "values"): 1, ("D", "keyword"): 3,
        ("N", "symbols"): 4, ("N", "case"): 2, ("N", "values"): 10, ("N", "keyword"): 2,
    }  # fmt: skip
    assert len({rule.name for rule in COLUMN_RULES + LINE_RULES}) == 71


@pytest.mark.parametrize("rule", COLUMN_RULES, ids=lambda rule: rule.name)
def test_column_rule(rule):
    columns = [signatures_of_rows([[value] for value in text.split("|")]) for text in COLUMN_EXAMPLES[rule.name]]
    assert [fire_rules(cells).column[COLUMN_RULES.index(rule), 0, 0] for cells in columns] == [True, False]


@pytest.mark.parametrize("rule", LINE_RULES, ids=lambda rule: rule.name)
def test_line_rule(rule):
    blocks = [signatures_of_rows([line.split("|") for line in text.split("/")]) for text in LINE_EXAMPLES[rule.name]]
    assert [fire_rules(cells).line[LINE_RULES.index(rule), 0] for cells in blocks] == [True, False]


def test_no_column_rule_fires_without_a_value_and_a_context():
    fired = fire_rules(signatures_of_rows([["n/a"], [""], ["1"], ["2"]])).column.any(axis=(0, 2))
    assert fired.tolist() == [False, False, True, False]
