"""pytest's --softmma-arch and --softmma-dgl.

pytest imports this in every session, so it stands outside the package and imports nothing of it
until an option is given.
"""

from collections.abc import Generator
from typing import Any

import pytest

_PROPERTY = "softmma_report"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("softmma").addoption(
        "--softmma-arch",
        metavar="ARCH",
        help='run Triton kernels on this simulated AMD GPU, such as gfx942, and accept "cuda" as '
        "PyTorch's device",
    )
    parser.getgroup("softmma").addoption(
        "--softmma-dgl",
        action="store_true",
        help="compute dgl.ops with softmma, and fail any test that reaches DGL's own kernels",
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.option.softmma_dgl:
        config.pluginmanager.register(_Dgl(config))


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """A conftest.py may look for the GPU as soon as it is imported."""
    arch = early_config.known_args_namespace.softmma_arch
    if arch is None:
        return
    try:
        from softmma.triton import _gpu, _mistakes, activate

        activate(arch, cuda=True)
    except ModuleNotFoundError as error:
        raise pytest.UsageError(f"--softmma-arch: {error}; pip install torch triton") from error
    except ValueError as error:
        raise pytest.UsageError(f"--softmma-arch: {error}") from error

    flags = _Flags(f"softmma: Triton runs on a simulated {_gpu.card().arch}; nothing is timed")
    _mistakes.listeners.append(flags.unclaimed.append)
    early_config.add_cleanup(lambda: _mistakes.listeners.remove(flags.unclaimed.append))
    early_config.pluginmanager.register(flags)


class _Flags:
    """Lists the checks' reports at the end, since many suites ignore warnings."""

    def __init__(self, header: str) -> None:
        self.header = header
        self.unclaimed: list[str] = []
        self.by_test: dict[str, list[str]] = {}

    def _claim(self) -> list[str]:
        reports = list(dict.fromkeys(self.unclaimed))
        self.unclaimed.clear()
        return reports

    def pytest_report_header(self) -> str:
        return self.header

    def pytest_collection_finish(self) -> None:
        if reports := self._claim():
            self.by_test["(while collecting)"] = reports

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, None]:
        """Properties reach JUnit's files, and cross from the workers of pytest-xdist."""
        item.user_properties += [(_PROPERTY, report) for report in self._claim()]
        yield

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if reports := [str(value) for key, value in report.user_properties if key == _PROPERTY]:
            self.by_test[report.nodeid] = reports

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if not self.by_test:
            return
        terminalreporter.section("mistakes in kernels", yellow=True)
        for test, reports in self.by_test.items():
            terminalreporter.line(test, bold=True)
            for report in reports:
                terminalreporter.line(f"  {report}")
        terminalreporter.line("With SOFTMMA_HIP_CHECKS=fatal, a mistake fails its test.")


class _Dgl:
    """Takes DGL's own kernels away, so that a test which passes cannot have used them."""

    _KERNELS = (
        *("SpMM", "SpMMHetero", "SDDMM", "SDDMMHetero", "SegmentReduce"),
        *("Edge_softmax_forward", "Edge_softmax_backward"),
    )

    def __init__(self, config: pytest.Config) -> None:
        try:
            from softmma.torch.graph import route_dgl

            self.route = route_dgl()
        except ModuleNotFoundError as error:
            raise pytest.UsageError(f"--softmma-dgl: {error}") from error
        config.add_cleanup(self.route.undo)
        patch = pytest.MonkeyPatch()
        config.add_cleanup(patch.undo)
        for kernel in self._KERNELS:
            patch.setattr(f"dgl._sparse_ops._CAPI_DGLKernel{kernel}", self._refuse)

    @staticmethod
    def _refuse(*arguments: object) -> None:
        pytest.fail("this reached one of DGL's own kernels, which --softmma-dgl takes away")

    def pytest_report_header(self) -> str:
        return "softmma: computes dgl.ops"

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if calls := self.route.calls.most_common():  # Those of pytest-xdist's workers stay there.
            counts = ", ".join(f"{count} {name}" for name, count in calls)
            terminalreporter.line(f"softmma computed {counts}")
