"""Who may see a Moodle course's sections and activities, going by what a student in no group is shown."""

from collections.abc import Sequence
from dataclasses import dataclass

from plugins.sources.lms import name_from, withheld_if
from plugins.sources.moodle.api import MoodleApi
from plugins.sources.moodle.records import Groups, Module, Section
from ragcore import Access, SourceError, moodle_availability

_REMEDY = "Give the token of an account that is enrolled only as a student, and is in no group."


@dataclass(frozen=True)
class Place:
    folder: str
    module: str  # the outermost section's name
    access: Access


def check_is_student(api: MoodleApi, teachers: Sequence[MoodleApi]) -> None:
    """Only a teacher is told of a group whose membership is hidden."""
    if api.is_staff():
        raise SourceError(f"This is a teacher's token, which cannot show what students see. {_REMEDY}", permanent=True)
    account = {"courseid": api.course_id, "userid": api.info.userid}
    if any(asker.call(Groups, "core_group_get_course_user_groups", account).groups for asker in (api, *teachers)):
        raise SourceError(f"The token's account is in a group, and sees what others do not. {_REMEDY}", permanent=True)


class Visibility:
    def __init__(self, sections: Sequence[Section], teachers_view: Sequence[Section]) -> None:
        """Only a teacher is told an activity's conditions, even those that the student's account happens to meet."""
        self._has_teachers_view = bool(teachers_view)
        self._rules = {one.id: one.availability for part in teachers_view for one in part.modules}
        self._holders = {
            module.instance: (section, module)
            for section in sections
            for module in section.modules
            if module.modname == "subsection" and not section.component
        }

    def of_section(self, section: Section) -> Place:
        subject = f'The section "{section.name}"'
        access = _shown(section, subject) & withheld_if(
            section.hiddenbynumsections, f"{subject} lies beyond the last section that the course shows."
        )
        if not section.component:
            return Place(name_from(section.name), section.name, access)
        if section.component != "mod_subsection" or section.itemid not in self._holders:
            return Place(name_from(section.name), section.name, access & withheld_if(True, f"{subject} is hidden."))
        outer, holder = self._holders[section.itemid]
        above = self.of_module(holder, self.of_section(outer))
        return Place(f"{above.folder}/{name_from(section.name)}", above.module, above.access & access)

    def of_module(self, module: Module, section: Place) -> Place:
        subject = f'"{module.name}"'
        access = section.access & _shown(module, subject)
        access &= withheld_if(not module.visibleoncoursepage, f"{subject} is not shown on the course page.")
        if self._has_teachers_view and module.id not in self._rules:
            access &= withheld_if(True, f"{subject} is not shown to the teacher's token.")
        elif rules := self._rules.get(module.id):
            access &= moodle_availability(rules, subject)
        return Place(section.folder, section.module, access)


def _shown(part: Section | Module, subject: str) -> Access:
    if not part.visible:
        return withheld_if(True, f"{subject} is hidden.")
    return withheld_if(not part.uservisible or part.availabilityinfo, f"{subject} has restricted access.")
