# A sanitizer's runtime cannot be loaded a second time, for the auditing copy.
as_bound_library = {'gnu_symbol_visibility': 'hidden', 'override_options': ['b_sanitize=none']}
binder = declare_dependency(sources: files('binder.c'), include_directories: '.')
