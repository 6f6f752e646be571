"""A small map that forgets what was used least recently."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from django.conf import settings

_Value = TypeVar("_Value")


class PerCourse(Generic[_Value]):
    """Holds one value for each of the courses that this process served last."""

    def __init__(self) -> None:
        self._slots: OrderedDict[int, _Slot[_Value]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, course_id: int, stamp: Hashable, make: Callable[[], _Value]) -> _Value:
        """The course's value, made anew when its stamp has changed. Only callers of that course wait for it."""
        with self._lock:
            slot = self._slots.get(course_id)
            if slot is None or slot.stamp != stamp:
                slot = self._slots[course_id] = _Slot(stamp)
            self._slots.move_to_end(course_id)
            while len(self._slots) > settings.ASKCOURSE_OPEN_INDEXES:
                self._slots.popitem(last=False)
        with slot.lock:
            if slot.value is None:
                slot.value = make()
            return slot.value

    def clear(self) -> None:
        with self._lock:
            self._slots.clear()


class _Slot(Generic[_Value]):
    def __init__(self, stamp: Hashable) -> None:
        self.stamp, self.lock = stamp, threading.Lock()
        self.value: _Value | None = None
