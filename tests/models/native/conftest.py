import platform

import pytest


@pytest.fixture(scope="module", params=["native", "narrow"])
def vectors(request):
    """The kernels for this processor, and those for one with only 128-bit vectors."""
    if request.param == "narrow" and platform.machine() != "x86_64":
        pytest.skip("they are this processor's own")
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "narrow":
            patch.setenv("DOCFUSE_CFLAGS", "-mno-avx")
        yield
