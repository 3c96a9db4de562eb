install_subdir('include/rocwmma', install_dir: rocm_includedir)
install_data('rocwmma-config.cmake', install_dir: rocm_libdir / 'cmake/rocwmma')
