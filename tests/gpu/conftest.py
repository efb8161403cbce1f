import pytest

from tests.gpu.stand_in import stand_in


@pytest.fixture(
    params=[
        pytest.param("stand-in", marks=pytest.mark.slow),
        pytest.param("card", marks=pytest.mark.gpu),
    ]
)
def gpu(request):
    """Runs a test on the stand-in, which it is given, and under `make test-gpu` on a real card."""
    if request.param == "card":
        yield None
    else:
        with stand_in() as card:
            yield card
