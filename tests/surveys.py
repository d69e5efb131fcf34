"""Model-written surveys for the tests of topics."""

from pathlib import Path

import numpy as np

EXAMPLES = Path(__file__).parent.parent / "docs" / "examples"
SURVEY, WAVE_2 = EXAMPLES / "survey.csv", EXAMPLES / "survey-wave2.csv"
THEMES = [
    ["bus", "train", "tram", "ticket", "station"],
    ["doctor", "nurse", "clinic", "medicine", "hospital"],
    ["teacher", "school", "pupil", "lesson", "homework"],
]
ENGLISH = [
    ["eating healthy food", "a balanced diet", "fresh vegetables and fruit", "cooking good meals"],
    ["time with my family", "seeing my grandchildren", "my children visit me", "a close family"],
    ["having enough money", "a good pension", "no financial worries", "savings in the bank"],
]
FRENCH = [
    [
        "manger des aliments sains",
        "une alimentation équilibrée",
        "des légumes et des fruits",
        "cuisiner de bons repas",
    ],
    [
        "du temps avec ma famille",
        "voir mes petits-enfants",
        "mes enfants me rendent visite",
        "une famille unie",
    ],
    ["avoir assez d'argent", "une bonne pension", "pas de soucis financiers", "des économies à la banque"],
]


def themed(size=150, seed=0):
    """Answers of three words from one theme each, and their themes."""
    random = np.random.default_rng(seed)
    themes = np.arange(size) % len(THEMES)
    return [" ".join(random.choice(THEMES[theme], 3, replace=False)) for theme in themes], themes


def vectors_of(themes, seed=0):
    return np.eye(8)[themes] + np.random.default_rng(seed).normal(0, 0.1, (len(themes), 8))


def same_partition(found, expected):
    pairs = set(zip(list(found), list(expected), strict=True))
    return None not in list(found) and len(pairs) == len(set(found)) == len(set(expected))
