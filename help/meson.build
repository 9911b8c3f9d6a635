# The man pages and the completion both read the programs' own --help.
command_files = []
foreach name, program : commands
  command_files += program
endforeach
if meson.can_run_host_binaries()
  custom_target(
    'man pages',
    input: command_files,
    output: 'man1',
    command: [find_program('man_pages.py'), '@OUTPUT@', '@INPUT@'],
    install: true,
    install_dir: man_dir,
  )
endif

# bash-completion loads a file when a command of the same name is first completed.
completion_dir = data_dir / 'bash-completion/completions'
configure_file(
  input: 'completion.bash',
  output: 'ncclmem',
  configuration: {'COMMANDS': ' '.join(commands.keys())},
  install_dir: completion_dir,
)
foreach name : commands.keys()
  if name != 'ncclmem' and not is_wheel
    install_symlink(name, pointing_to: 'ncclmem', install_dir: completion_dir)
  endif
endforeach

manual_dir = data_dir / 'doc/ncclmem'
install_data('../README.md', install_dir: manual_dir)
install_subdir('../docs', install_dir: manual_dir)
