"""The recipe for Spack 1.x. It builds the checkout that it lies in; see docs/installing.md."""

from pathlib import Path

from spack.package import depends_on, license, requires, variant, version
from spack_repo.builtin.build_systems.meson import MesonPackage


class Softmma(MesonPackage):
    """Computes on any CPU the bits that the matrix cores of AMD and NVIDIA GPUs compute."""

    git = Path(__file__).resolve().parents[5].as_uri()

    license("MIT")

    version("main", branch="main")

    variant("openmp", default=True, description="Threads")
    variant("openblas", default=True, description="Large native products, and the solvers")
    variant("onednn", default=True, when="target=x86_64:", description="AVX-512 and AMX for native")
    variant("libxsmm", default=False, description="Generated kernels for small products")
    variant("hip", default=False, description="The GPU backend")
    variant("executor", default=True, description="Running HIP kernels on the CPU")
    variant("tensor_files", default=True, description="Reading .npz and .safetensors")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("meson@0.61:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("python", type=("build", "run"))
    depends_on("openblas+shared", when="+openblas")
    depends_on("onednn@2.5:3 cpu_runtime=omp", when="+onednn")
    depends_on("libxsmm@1.17", when="+libxsmm")
    depends_on("llvm@22:+clang+lld targets=amdgpu,nvptx", type="build", when="+hip")
    for library in ("elfutils", "zstd", "zlib-api", "msgpack-c"):
        depends_on(library, when="+executor")
    for library in ("libzip", "json-c"):
        depends_on(library, when="+tensor_files")
    depends_on("check", type="test")
    depends_on("mpfr", type="test")

    requires("platform=linux")

    def meson_args(self) -> "list[str]":
        names = ("openmp", "openblas", "onednn", "libxsmm", "hip", "executor", "tensor_files")
        features = {name: self.spec.satisfies(f"+{name}") for name in names}
        features.update(tests=self.run_tests, python=False)
        return [f"-D{name}={'enabled' if on else 'disabled'}" for name, on in features.items()]
