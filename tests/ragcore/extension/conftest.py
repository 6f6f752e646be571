import pytest

from courses.components import registry
from ragcore.testing.bench import plugin_with


@pytest.fixture
def site():
    """Installs components into this process's registry, until `uninstall` or the end of the test."""

    class Site:
        uninstall = staticmethod(registry.cache_clear)

        def install(self, kind, component):
            registry().add(plugin_with({kind: component}), "askcourse-mine", "1.2")

    registry.cache_clear()
    yield Site()
    registry.cache_clear()
