"""pytest's --softmma-arch.

pytest imports this in every session, so it stands outside the package and imports nothing of it
until the option is given.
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
