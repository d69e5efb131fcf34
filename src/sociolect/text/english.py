"""The closed word classes of English.

Stop lists made for search hold country codes and nouns such as "world", which would give a topic away.
"""

_DETERMINERS = """
a an the this that these those each every either neither some any no all both half another other others such
much many more most few fewer fewest little less least several enough own same lot lots
"""
_PRONOUNS = """
i me my mine myself you your yours yourself yourselves he him his himself she her hers herself it its itself
we us our ours ourselves they them their theirs themselves one ones oneself thou thee thy ye u ur
somebody someone something anybody anyone anything nobody none noone nothing everybody everyone everything
who whom whose which what whoever whomever whichever whatever whatsoever
"""
_PREPOSITIONS = """
aboard about above according across after against along alongside amid amidst among amongst around as at atop
before behind below beneath beside besides between beyond by concerning considering despite down due during
except excluding following for from in including inside instead into like minus near next notwithstanding of
off on onto opposite out outside over past per plus regarding regardless round since than through throughout
thru till til to toward towards under underneath unlike until unto up upon versus via vs with within without
"""
_CONJUNCTIONS = """
and or but nor so yet because cause cuz although though tho if unless whether while whilst whereas lest once
when whenever where wherever why how albeit provided
"""
_AUXILIARIES = """
be am is are was were been being have has had having do does did done doing can cannot could may might must
shall should will would ought need dare get gets got gotten getting let going gonna wanna gotta used
"""
_ADVERBS = """
not never ever always often sometimes usually seldom rarely already still just only even also too very quite
rather pretty really almost nearly hardly barely scarcely merely simply somewhat fairly well far further
again then now here there soon later ago away back forth together apart else elsewhere anywhere everywhere
nowhere somewhere somehow anyhow anyway anyways anymore perhaps maybe probably possibly certainly surely
indeed actually however therefore thus hence moreover furthermore nevertheless nonetheless otherwise meanwhile
likewise accordingly consequently namely especially mostly mainly afterwards thereby therein thereof
thereafter whereby wherein hereby herein whence thence hitherto twice first last latter former etc
"""
_INTERJECTIONS = "yes yeah yep nope nah ok okay oh ah eh hm hmm please"
# What a tokeniser leaves of a contraction.
_PIECES = "s t m d re ve ll n't"
_CONTRACTIONS = """
i'm i've i'd i'll you're you've you'd you'll he's he'd he'll she's she'd she'll it's it'd it'll we're we've
we'd we'll they're they've they'd they'll that's that'd that'll there's there'd there'll here's what's what're
who's who'd who'll where's how's let's y'all isn't aren't wasn't weren't ain't hasn't haven't hadn't don't
doesn't didn't can't couldn't won't wouldn't shan't shouldn't mustn't needn't could've would've should've
must've might've
"""
# Without its apostrophe, each of these is another word.
_LOOK_ALIKES = {"ill", "hell", "shell", "shed", "wed", "id"}

FUNCTION_WORDS = frozenset(
    " ".join(
        [
            _DETERMINERS,
            _PRONOUNS,
            _PREPOSITIONS,
            _CONJUNCTIONS,
            _AUXILIARIES,
            _ADVERBS,
            _INTERJECTIONS,
            _PIECES,
            _CONTRACTIONS,
        ]
    ).split()
) | (frozenset(_CONTRACTIONS.replace("'", "").split()) - _LOOK_ALIKES)
