"""The method of Christodoulakis et al., "Pytheas: Pattern-based Table Discovery in CSV Files", PVLDB 13(11), 2020.

Section, table and equation numbers in this package, and in signatures.py and patterns.py, are the paper's.
"""
