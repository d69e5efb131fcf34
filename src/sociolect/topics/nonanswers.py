"""Answers that say nothing, so that they are counted apart and never become a topic."""

import re
import unicodedata
from collections.abc import Sequence

EMPTY, NO_WORDS, NON_ANSWER, GIBBERISH = "empty", "no words", "non-answer", "gibberish"

# Spelled without accents and apostrophes.
_REFUSALS = [
    r"(dont|do not|didnt|wouldnt) (really )?(know|no|remember|recall|care)",
    r"(dont|do not) (really )?(have (any|one|an? (answer|opinion)))",
    r"(cant|cannot|can not|couldnt) (really )?(think( of (any|anything|one))?|say|remember|recall|tell)",
    r"(not|un) ?(too |really |quite )?(sure|certain|applicable|available)",
    r"not really|does not apply|who knows",
    r"no (comments?|idea|clue|opinion|answer|response|reason|suggestions?|thanks)",
    r"(prefer|rather) not( to)?( (say|answer|comment|respond))?|declined?( to (answer|say))?|refused?",
    r"nothing( (to (add|say)|comes to mind|in particular|special|specific|much|more|further))?",
    r"idk|dk|dunno|n a|na|nan|null|nil|none|no|nope|nah|pass|skip",
    r"(ne )?(sais|sait) pas|chais pas|nsp|aucune?( (idee|commentaire|avis))?",
    r"rien( a (dire|ajouter|signaler))?",
    r"pas d?e? ?(commentaires?|reponse|avis|idee)|sans (objet|opinion|avis|commentaires?)|s o|ras|non|refus",
    r"no (lo )?se|ni idea|nada|ninguno|sin comentarios|weiss (ich )?nicht|keine (ahnung|angabe)|nichts|nein",
]
_REFUSAL = re.compile(rf"\b(?:{'|'.join(_REFUSALS)})\b")
_FILLER = re.compile(
    r"(?:\b(?:i|im|id|am|have|would|just|really|honestly|sorry|thanks|thank you|at all|else|right now|that"
    r"|at (?:the moment|this time)|to be honest|tbh|lol|um+|hm+|well|je|ne|vraiment|desolee?|merci|ich)\b| )*"
)
_MASH = re.compile(r"asdf|sdfg|dfgh|fghj|hjkl|qwer|zxcv|xcvb|azert|([a-z])\1{3}|[b-df-hj-np-tv-xz]{6}")
_LONGEST_REFUSAL = 12


def why_no_answer(text: str, words: Sequence[str]) -> str | None:
    """Why a text with these words is no answer, or None if it is one.

    >>> why_no_answer("Sorry, I don't know", ["sorry", "i", "don't", "know"])
    'non-answer'
    >>> why_no_answer("I don't know my neighbours", ["i", "don't", "know", "my", "neighbours"])
    """
    if not words:
        return NO_WORDS if text.strip() else EMPTY
    if len(words) > _LONGEST_REFUSAL:
        return None
    plain = re.sub("['\u0300-\u036f]", "", unicodedata.normalize("NFD", " ".join(words).casefold()))
    rest, refusals = _REFUSAL.subn("", plain)
    if (refusals and _FILLER.fullmatch(rest)) or re.fullmatch("[a-z]|xx+", plain):
        return NON_ANSWER
    mashed = sum(len(word) for word in words if _MASH.search(word))
    return GIBBERISH if mashed > 0.6 * sum(map(len, words)) and _vowels(plain) < 0.2 else None


def _vowels(text: str) -> float:
    """The share of vowels, with a held key counted once. It spares "Angstschweiß" and "fooood"."""
    keys = re.sub(r"(.)\1+", r"\1", text)
    return sum(map(keys.count, "aeiou")) / (len(keys) + 2)
