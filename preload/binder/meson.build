# These libraries run with a job's glibc, which may be as old as 2.28. Linking with this machine's libc
# would bind each function to its newest version. So it is left out, and the loader takes the oldest.
# It comes as a need of libdl and libpthread, which hold their own functions until 2.34.
binder = declare_dependency(
  sources: files('audit.c', 'binder.c', 'imports.c', 'restart.c'),
  include_directories: '.',
  compile_args: ['-include', meson.current_source_dir() / 'old_glibc.h', '-ffunction-sections'],
  link_args: [
    '-nodefaultlibs', '-Wl,--gc-sections',
    '-Wl,--no-as-needed,-l:libdl.so.2,-l:libpthread.so.0,-l:libc_nonshared.a', '-lgcc',
    cc.get_supported_link_arguments('-Wl,-z,nopack-relative-relocs'),
  ],
)

# A sanitizer's runtime cannot be loaded a second time, for the auditing copy.
as_bound_library = {
  'gnu_symbol_visibility': 'hidden', 'override_options': ['b_sanitize=none', 'b_lundef=false'],
}
