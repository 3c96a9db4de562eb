install_subdir('include/rocwmma', install_dir: rocm_includedir)
