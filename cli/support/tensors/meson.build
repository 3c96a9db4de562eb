support_sources += files('elements.c', 'names.c', 'npy.c', 'pickle.c', 'raw.c', 'tensor.c')

tensor_needs = carried_tensor_needs
if tensor_needs.length() == 0
  foreach name : ['libzip', 'json-c']
    tensor_needs += dependency(name, method: 'pkg-config', required: get_option('tensor_files'))
  endforeach
endif
has_tensor_files = true
foreach library : tensor_needs
  has_tensor_files = has_tensor_files and library.found()
endforeach

if has_tensor_files
  support_sources += files('npz.c', 'safetensors.c')
  support_needs += tensor_needs
else
  support_sources += files('absent.c')
endif
