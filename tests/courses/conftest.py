import pytest

from plugins.models.onnx_models import OnnxModel

_outputs = {}


@pytest.fixture(autouse=True)
def models_run_once_for_each_input(monkeypatch):
    """The real models, whose output depends on the input alone. These tests give them the same few sentences."""
    run = OnnxModel._run_one

    def remembered(model, encoding):
        key = (model, tuple(encoding.ids), tuple(encoding.type_ids))
        if key not in _outputs:
            _outputs[key] = run(model, encoding)
        return [output.copy() for output in _outputs[key]]

    monkeypatch.setattr(OnnxModel, "_run_one", remembered)
