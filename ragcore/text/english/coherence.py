"""What has to be quoted along with a sentence for it to make sense."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, takewhile

from ragcore.values.passages import Passage, SentenceForm

SHORT_SENTENCE = 40  # characters; one as short as "None." says nothing without its heading
LONGEST_LEAD_IN = 200
LONGEST_SERIES = 20
_CHOICE = re.compile("[☐☑☒]|^[- ]*[○◉]")
_REFERS_BACK = re.compile(
    r"\W*(?:(?:It|They|He|She)\b(?! is (?:\w+ ){1,2}(?:to|that)\b)|(?:Its|Their|His|Her|These|Those|That|Such)\b"
    r"|This\b(?! (?:course|class|syllabus|semester|term|week|chapter|section|lecture)\b)"
    r"|(?:However|But|Therefore|Thus|Hence|Otherwise|Instead|Then|Also|Consequently|Nevertheless|Similarly)\b"
    r"|As a result|For (?:example|instance)|In (?:this|that) case|If (?:so|not),|The (?:latter|former)\b)"
)


def refers_back(sentence: str) -> bool:
    """The cues are English."""
    return _REFERS_BACK.match(sentence) is not None


def standing_alone(passage: Passage, indexes: Iterable[int]) -> set[int]:
    """These sentences, with what they refer back to, what introduces them, and what they introduce."""
    whole, waiting = set[int](), list(indexes)
    waiting += _rest_of_lists(passage, set(waiting))
    for index in list(waiting):
        waiting += _introduced(passage, index)
    while waiting:
        if (index := waiting.pop()) not in whole:
            whole.add(index)
            waiting += [*_needed_before(passage, index), *_other_choices(passage, index)]
    return whole


def _other_choices(passage: Passage, index: int) -> Iterator[int]:
    """Away from the ticked boxes, an empty one would pass for a bullet."""
    if passage.sentences[index].form is not SentenceForm.TABLE_ROW and _CHOICE.search(passage.sentence_text(index)):
        neighbours = (at for at in (index - 1, index + 1) if 0 <= at < len(passage.sentences))
        yield from (at for at in neighbours if _CHOICE.search(passage.sentence_text(at)))


def _rest_of_lists(passage: Passage, indexes: set[int]) -> Iterator[int]:
    """Most of a list would pass for all of it."""
    sentences = passage.sentences
    for form, run in groupby(range(len(sentences)), key=lambda index: sentences[index].form):
        own = list(run)
        items, quoted = ({sentences[i].block for i in some} for some in (own, indexes.intersection(own)))
        if form is SentenceForm.LIST_ITEM and len(quoted) > max(1, len(items) / 2):
            yield from (min(i for i in own if sentences[i].block == item) for item in items - quoted)


def carried_over(passage: Passage, following: Passage) -> int:
    """How many of the next passage's sentences finish this one's last thought: a list, or what a colon opens."""
    last, forms = len(passage.sentences) - 1, [sentence.form for sentence in following.sentences]
    if forms[0] is SentenceForm.HEADING:
        return 0
    if forms[0] is passage.sentences[last].form is SentenceForm.LIST_ITEM:
        return min(len(list(takewhile(forms[0].__eq__, forms))), LONGEST_SERIES)
    return len(list(_introduced(passage.followed_by(following, len(forms)), last)))


def _introduced(passage: Passage, index: int) -> Iterator[int]:
    """The rest of a thought: the list or table after a colon, or the formula that a sentence runs into."""
    forms = [sentence.form for sentence in passage.sentences[index + 1 :]]
    while forms and (passage.leads_in(index) or _runs_on(passage, index)):
        is_series = forms[0] in (SentenceForm.LIST_ITEM, SentenceForm.TABLE_ROW)
        count = min(len(list(takewhile(forms[0].__eq__, forms))), LONGEST_SERIES) if is_series else 1
        yield from range(index + 1, index + 1 + count)
        index, forms = index + count, forms[count:]


def _runs_on(passage: Passage, index: int) -> bool:
    this, following = passage.sentences[index : index + 2]
    open_ended = passage.sentence_text(index)[-1] not in ".?!。？！।"
    continued = following.form is SentenceForm.FORMULA or passage.sentence_text(index + 1)[0].islower()
    return open_ended and continued and {this.form, following.form} <= {SentenceForm.PROSE, SentenceForm.FORMULA}


def _needed_before(passage: Passage, index: int) -> Iterator[int]:
    sentences, text = passage.sentences, passage.sentence_text(index)
    form, before = sentences[index].form, index - 1
    if index == 0 or form in (SentenceForm.HEADING, SentenceForm.COLUMNS):
        return
    if form in (SentenceForm.TABLE_ROW, SentenceForm.LIST_ITEM):
        if sentences[before].block == sentences[index].block and sentences[before].form is form and refers_back(text):
            yield before
        while before > 0 and sentences[before].form is form:
            before -= 1
        if passage.leads_in(before) and len(passage.sentence_text(before)) <= LONGEST_LEAD_IN:
            yield before
        return
    under_heading = sentences[before].form is SentenceForm.HEADING
    introduced = passage.leads_in(before) and (len(text) < SHORT_SENTENCE or not under_heading)
    if (
        introduced
        or form in (SentenceForm.CODE, SentenceForm.FORMULA)
        or refers_back(text)
        or _runs_on(passage, before)
    ):
        yield before
