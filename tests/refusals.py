"""What bad input must get: one short line that names the cause."""

from contextlib import contextmanager

import pytest

from cardenvs import CardEnvsError


@contextmanager
def refused(*phrases):
    with pytest.raises(CardEnvsError) as caught:
        yield
    message = str(caught.value)
    assert all(phrase in message for phrase in phrases), message
    assert message.isprintable(), message
    assert len(message) < 500, message
