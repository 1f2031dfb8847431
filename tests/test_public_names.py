import inspect

import pytest

import bci_app
import bci_app.models


@pytest.mark.parametrize("package", [bci_app, bci_app.models])
def test_every_public_signature_can_be_inspected(package):
    public = [getattr(package, name) for name in package.__all__]
    members = [member for each in public if inspect.isclass(each) for member in vars(each).values()]
    functions = [each for each in map(inspect.unwrap, public + members) if inspect.isfunction(each)]
    assert functions
    for function in functions:
        # An unquoted name that is imported only for type checkers raises a NameError here.
        assert isinstance(inspect.signature(function), inspect.Signature)
