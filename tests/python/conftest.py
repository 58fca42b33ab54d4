import pytest
import vulkan_columnar as vc

# The device comes from VC_DEVICE. Few rows a thread keep a software driver's compile times down.
BACKENDS = {
    "stock": {"VC_TUNING": "thread_rows=4"},
    "cramped": {"VC_TUNING": "thread_rows=2,page_bytes=2048,batch_rows=1024,push_bytes=128"},
    "bare": {
        "VC_TUNING": "thread_rows=2,narrow=0,optimize=0",
        "VC_DISABLE": "f64,atomic64,subgroups,host_import",
    },
}


def open_context(backend):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in BACKENDS[backend].items():
            patch.setenv(name, value)
        return vc.Context()


@pytest.fixture(scope="session")
def ctx():
    return open_context("stock")


@pytest.fixture(scope="session", params=BACKENDS)
def every_ctx(request):
    return open_context(request.param)
