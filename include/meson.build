public_include = include_directories('.')
install_subdir('softmma', install_dir: get_option('includedir'))
