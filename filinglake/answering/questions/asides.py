"""Which unknown words are talk about the task, and which narrow the figure down.

The calculator abstains over a word that it doesn't know, unless one of these rules sets it aside.
"""

from dataclasses import replace
from itertools import pairwise

from filinglake.answering.figures.lines import is_balance_item
from filinglake.answering.questions.grammar import Tokens, kinds_in
from filinglake.answering.questions.tokens import Token
from filinglake.answering.questions.words import COMPANY, OWNER, wording
from filinglake.retrieval.vocabulary.catalog import vocabulary

_SHORTEST_REMARK = 3
_SPEAKERS = frozenset({"i", "we", "me", "us", "you", "my", "our"})
_PRONOUNS = frozenset({"them", "there", "these", "those"})
_DETERMINERS = frozenset({"the", "its", "their", "what", "how"})


def words_in(tokens: Tokens) -> set[str]:
    """But for those in figures' names."""
    return {word for token in tokens if token.kind != "figure" for word in token.words}


def has_name(tokens: Tokens) -> bool:
    return any(token.kind == "word" and token.text.istitle() for token in tokens[1:])


def narrows(tokens: Tokens) -> bool:
    """ "Adjusted for inflation", "the pet food unit", "in Portugal", "I mean from licensing"."""
    known = wording()
    clarifies = any(token.kind == "defined" and "mean" in token.words for token in tokens)
    if words_in(tokens) & known.restricting or (clarifies and "word" in kinds_in(tokens)):
        return True
    return any(
        (one.kind == "word" and known.parts.intersection(other.words))
        or (one.text == OWNER and other.kind == "word")
        or (one.text == "in" and other.kind == "word" and other.text.istitle())
        for one, other in pairwise(tokens)
    )


def is_talk(tokens: Tokens) -> bool:
    """ "I'm building a model", "going by the balance sheet"."""
    words, known = words_in(tokens), wording()
    if narrows(tokens) or (has_name(tokens) and words & known.solely):
        return False
    return bool(words & known.chat or kinds_in(tokens) & {"statement", "form"})


def is_remark(clause: Tokens) -> bool:
    """A phrase or a few names narrow a figure down: "in Asia". A longer aside seldom does."""
    known = wording()
    words = [word for token in clause for word in token.words]
    if "word" not in kinds_in(clause) or len(words) < _SHORTEST_REMARK or has_name(clause):
        return False
    # These go on about the figure: "had there been no strike", "leaving out acquisitions".
    goes_on = words[0] == "had" or (clause[0].kind == "word" and words[0].endswith("ing"))
    changes = goes_on or set(words) & (known.solely | known.shifting)
    has_marks = kinds_in(clause) - {"word", "filler", "hyphen", "to", "and", "using", "question"}
    return not (narrows(clause) or changes or has_marks or words[0] in known.before_nouns)


def with_doubtful_fillers(clause: list[Token]) -> list[Token]:
    """A filler becomes an unknown word where it stands like a segment's name."""
    is_in_title_case = not any(token.text.islower() for token in clause if len(token.text) > 3)

    def is_doubtful(at: int, token: Token) -> bool:
        before, after = clause[at - 1], clause[at + 1] if at + 1 < len(clause) else Token("")
        is_name = token.text.istitle() and not is_in_title_case
        if is_name and after.kind == "word" and after.text.istitle():
            return True
        if before.text in wording().before_nouns and token.text in _PRONOUNS:
            return True
        if len(token.words) > 1 or token.words[0] in wording().grammar:
            return False
        in_phrase = before.kind in ("company", "when", "quantity") or before.text in ("the", "its")
        modifies = after.kind in ("figure", "word") and in_phrase and not _is_verb(clause, at)
        return is_name or modifies or before.text == "from"

    return [
        replace(token, kind="word")
        if at and token.kind == "filler" and token.words and is_doubtful(at, token)
        else token
        for at, token in enumerate(clause)
    ]


def without_loose_words(clause: list[Token], is_defined: bool) -> list[Token]:
    """Unknown words that stand apart from every noun phrase become `loose`: verbs, mostly.

    `is_defined` says that a formula gives the figure, which the clause need not name.
    """
    known = wording()
    subject = next((at for at, t in enumerate(clause) if t.kind in ("figure", "company")), 0)
    preface, purpose = _preface(clause, subject), _purpose(clause)

    def is_loose(at: int, token: Token) -> bool:
        if set(token.words) & known.restricting or (at and not token.text.islower()):
            return False
        # "For a peer review I need ...", "... for my valuation model".
        if at < preface or at > purpose:
            return True
        is_plain = len(token.words) == 1 and vocabulary().is_common(token.text.lower())
        return is_plain and token.words[0] not in known.shifting and _stands_apart(clause, at)

    has_figure = "figure" in kinds_in(clause) or is_defined
    return [
        replace(token, kind="loose")
        if has_figure and token.kind == "word" and is_loose(at, token)
        else token
        for at, token in enumerate(clause)
    ]


def _preface(clause: Tokens, subject: int) -> int:
    """Where talk of the speaker ends: at "I" in "For a review I need", or at the noun phrase."""
    speakers = [at for at, t in enumerate(clause[:subject]) if _SPEAKERS.intersection(t.words)]
    if not speakers:
        return 0
    start = subject
    if clause[subject].kind == "figure":
        starts = (at for at in range(subject) if clause[at].text.lower() in _DETERMINERS)
        start = max(starts, default=0)
    # "I need the obsolete part of its inventory" has a noun phrase of its own.
    between = clause[speakers[-1] : start]
    has_own_phrase = words_in(between) & {"of", *_DETERMINERS} or narrows(between)
    is_plain = not has_own_phrase and kinds_in(between) <= {"word", "filler", "to", "and"}
    return max(start * is_plain, speakers[-1])


def _purpose(clause: Tokens) -> int:
    for at, token in enumerate(clause[:-1]):
        tail = clause[at + 1 :]
        opens = token.text.lower() == "for" and tail[0].text.lower() in ("my", "our", "a", "an")
        if opens and is_talk(tail) and not kinds_in(tail) & {"figure", "when", "company"}:
            return at
    return len(clause)


def _stands_apart(clause: Tokens, at: int) -> bool:
    """It is the verb after "did the company", or the adjective in "how strong was"."""
    before = clause[at - 1] if at else Token("")
    after = clause[at + 1] if at + 1 < len(clause) else Token("")
    if after.kind in ("figure", "word", "hyphen") or after.text == "of":
        return False
    opens = not at or before.text.lower() == "please"
    is_command = opens and after.text in (*wording().after_commands, OWNER)
    # A verb can make a flow of a balance: "How much inventory did it scrap?"
    is_harmless_verb = _is_verb(clause, at) and not any(is_balance_item(t.id) for t in clause)
    return is_command or before.text.lower() == "how" or is_harmless_verb


def _is_verb(clause: Tokens, at: int) -> bool:
    helpers = {"did", "does", "do", "has", "have", "had"} & words_in(clause[:at])
    follows_subject = at > 0 and clause[at - 1].text in (COMPANY, "it", "they")
    return follows_subject and (bool(helpers) or clause[at].text.endswith("ed"))
