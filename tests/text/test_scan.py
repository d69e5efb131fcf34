import html
from unicodedata import category, normalize

import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from sociolect.base.errors import InputError
from sociolect.base.threads import use_threads
from sociolect.text import scanner
from sociolect.text.chars import readable
from sociolect.text.scan import MASKABLE, ScanSettings, scan

AS_WRITTEN = ScanSettings("all", tuple(MASKABLE), lowercase=False, spacing_alike=False)
PIECES = [
    *"aZé1 \n.,:;!?'()/@#&>_-\0\u00ad\u0301\u200d我ก😀🏽🇩ᄒ",
    "ᅡ",
    "RT ",
    "http://",
    "a.com",
    "&gt;",
    "&#39;",
    "n't",
]
MESSY = st.lists(st.sampled_from(PIECES) | st.characters(), max_size=25).map("".join)


def read(text, **settings):
    return readable(scan([text], ScanSettings(**settings)).texts()[0])


UNSPACED = r"[\p{L}&&[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"
LETTER = rf"[[\p{{L}}\p{{N}}]--{UNSPACED}]"
MARKS = r"[\p{M}\u200c\u200d\p{Emoji_Modifier}]"
TOKEN = regex.compile(
    rf"""{LETTER}(?:{LETTER}|{MARKS}|['’_-](?={LETTER})|(?<=\p{{N}})[.,](?=\p{{N}}))*
    |{UNSPACED}{MARKS}*
    |\p{{Extended_Pictographic}}(?:{MARKS}|(?<=\u200d)\p{{Extended_Pictographic}})*
    |(\S){MARKS}*\1*""",
    regex.V1 | regex.X,
)
PROSE = [*"aBñΩж19 \n.,!?'’_\"(।。我かกัकिాবাم한😀❤", "\u200c", "a-", "👍🏽", "👨\u200d👩", "e\u0301"]


@given(st.lists(st.lists(st.sampled_from(PROSE), max_size=40).map("".join), max_size=10))
def test_prose_is_split_as_a_pattern_splits_it(texts):
    expected = [[match[0] for match in TOKEN.finditer(normalize("NFC", text))] for text in texts]
    assert scan(texts, AS_WRITTEN).tokens.lists() == expected


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("नमस्ते दुनिया। व", "नमस्ते दुनिया । व"),
        ("বাংলা ভাষা, తెలుగు భాష", "বাংলা ভাষা , తెలుగు భాష"),
        ("สวัสดี", "ส วั ส ดี"),
        ("我爱abc天。カナです", "我 爱 abc 天 。 カ ナ で す"),
        ("ΟΔΟΣ οδος İSTANBUL", "οδοσ οδοσ istanbul"),
        ("🇩🇪🇫🇷👍🏽👍1️⃣", "🇩🇪 🇫🇷 👍🏽 👍 1️⃣"),
        (">:( so:-))) <3 ^_^ 12:30 a:b", ">:( so :-))) <3 ^_^ 12:30 a : b"),
        ("amig@s C# #1 @ 5 and/or", "amig @ s c # # 1 @ 5 and / or"),
        ("a\u00adb a\u200bb \ufeffx\0\ud800 \ufdd0", "ab a b x"),
        ("R&amp;D it&#x27;s it&#8217;s &amp;#x200B; &amp;lt;", "r & d it's it’s <"),
        ("&#;&#9999999; &#1z; &", "& # ; & # 9999999 ; & <hashtag> ; &"),
    ],
)
def test_tokens(text, tokens):
    assert readable(" ".join(scan([text]).tokens.strings())) == tokens


HIDDEN = {
    "urls": [
        *(
            "https://t.co/Ab1",
            "HTTP://X.ORG",
            "www.a.de",
            "bit.ly/x",
            "pic.twitter.com/a",
            "a.com:80/b",
            "a.com?b=1",
        ),
        *("https://w.org/Köln_(Stadt)", "https://w.org/wiki/日本", "http : / / t.co/a"),
        "https : //www.y.com/watch ? v=1 & amp ; t=2",
    ],
    "emails": ["x.y+z@mail.co.uk", "josé@x.com", "contact @ site.com"],
    "mentions": ["@user_1", "@ user", "＠bob", "@a@mastodon.social", "@a.bsky.social", "u/name"],
    "hashtags": ["#Tag", "# tag", "#भारत", "#日本語", "#2020年", "r/de"],
}


@pytest.mark.parametrize("kind", HIDDEN)
def test_masks(kind):
    mask = f"<{kind[:-1]}>"
    for text in HIDDEN[kind]:
        assert read(f"Look ({text}), {text}. Ok") == f"look ( {mask} ) , {mask} . ok", text
        assert read(text, keep=(kind,)) == html.unescape(text.lower().replace(" ", ""))


def test_masks_that_touch_words():
    assert read("lookhttp://t.co/a我 hi@bob#tag#two") == "look <url> 我 hi <mention> <hashtag> <hashtag>"


def test_a_tokenisers_spacing_changes_nothing():
    written = "I don't, it's \"fine\"... (really) :) R&D!!"
    assert read("I do n't , it 's `` fine '' ... ( really ) : ) R & amp ; D ! !") == read(written)
    assert read("a , b\n c.", spacing_alike=False) == "a , b\nc."


@pytest.mark.parametrize(
    ("text", "own", "quoted"),
    [
        ("RT @a: theirs\nmore", "", "rt <mention> : theirs more"),
        ("rt @a x", "", "rt <mention> x"),
        ("so true RT @ a : theirs", "so true", "rt <mention> : theirs"),
        ("please rt @a", "please rt <mention>", ""),
        ("& gt ; theirs\r\nmine > yours\n >> too", "mine > yours", "> theirs >> too"),
        (">_< mine", ">_< mine", ""),
    ],
)
def test_other_peoples_words_are_set_apart(text, own, quoted):
    assert (read(text), read(text, part="quoted")) == (own, quoted)


def test_a_repost_among_joined_posts_leaves_the_others_to_their_author():
    posts = ["RT @a: theirs", *["mine"] * 300]
    assert read("\n".join(posts)).split() == posts[1:]
    assert read("\n".join(posts), part="quoted") == "rt <mention> : theirs"
    assert read(" ".join(posts)).split() == ["mine"] * 242  # with no line ends, 300 characters are given up
    assert scan(["\n".join(posts)], reposts=np.array([True])).texts() == [""]


def test_a_flagged_repost_has_no_words_of_its_own():
    scanned = scan(["a b", "a\nb"], reposts=np.array([False, True]))
    assert scanned.texts() == ["a b", ""]
    assert scanned.tallies[:, [scanner.LETTERS, scanner.QUOTED_TOKENS]].tolist() == [[2, 0], [0, 2]]


def test_kinds_and_cases():
    scanned = scan(["so So SO sO I 7 ! 😀 :)"])
    assert scanned.cases[:5].tolist() == [
        scanner.LOWER,
        scanner.TITLE,
        scanner.UPPER,
        scanner.MIXED,
        scanner.TITLE,
    ]
    assert scanned.kinds[4:].tolist() == [
        scanner.WORD,
        scanner.NUMBER,
        scanner.PUNCT,
        scanner.EMOJI,
        scanner.EMOTICON,
    ]


@given(st.lists(MESSY, max_size=6), st.booleans())
def test_a_text_reads_the_same_in_any_batch_and_form(texts, alike):
    settings = ScanSettings(spacing_alike=alike)
    alone = [scan([text], settings).texts()[0] for text in texts]
    assert scan(texts, settings).texts() == alone
    assert scan([normalize("NFD", text) + "\n" for text in texts], settings).texts() == alone


@given(MESSY)
def test_own_and_quoted_tokens_make_up_the_text(text):
    own, quoted, both = (
        scan([text], ScanSettings(part)).tokens.strings() for part in ("own", "quoted", "all")
    )
    assert sorted(own + quoted) == sorted(both)


@given(MESSY.filter(lambda text: "&" not in text))
def test_no_visible_character_is_lost(text):
    def visible(text):
        return [char for char in text if category(char)[0] not in "CZ"]

    assert visible(scan([text], AS_WRITTEN).texts()[0]) == visible(normalize("NFC", text))


@given(st.lists(MESSY, max_size=4), st.booleans())
def test_origins_run_forward_within_the_text(texts, alike):
    scanned = scan(texts, ScanSettings(spacing_alike=alike), trace=True)
    for t, text in enumerate(texts):
        starts, ends = scanned.origin[:, scanned.stream.offsets[t] : scanned.stream.offsets[t + 1] - 1]
        assert (starts <= ends).all() and (ends <= len(text)).all() and (np.diff(starts) >= 0).all()


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_origins_point_at_what_was_written(form):
    written = [
        normalize(form, token) for token in ("Café", "한국", "&amp;", "@Zoë", "do n't", "http : //a.b/c", "é")
    ]
    text = "> skipped\n" + "  ".join(written)
    scanned = scan(["other", text], trace=True)
    first, last = scanned.tokens.starts[1:], (scanned.tokens.starts + scanned.tokens.lengths - 1)[1:]
    assert [
        text[a:b] for a, b in zip(scanned.origin[0, first], scanned.origin[1, last], strict=True)
    ] == written


def test_a_large_batch_is_the_sum_of_its_texts():
    texts = ["Hi @a, é!", "", "> q\n我 :)", "!?" * 40]
    small = scan(texts, trace=True)
    with use_threads(3):
        large = scan(texts * 3000, trace=True)
    assert large.tokens.lists() == small.tokens.lists() * 3000
    assert large.texts() == small.texts() * 3000
    assert_array_equal(large.origin, np.tile(small.origin, 3000))
    assert_array_equal(large.kinds, np.tile(small.kinds, 3000))


def test_an_unknown_setting_is_refused():
    with pytest.raises(InputError, match="hashtags"):
        read("a", keep=("tags",))
