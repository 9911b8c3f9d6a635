foreach name : commands.keys()
  executable(
    name, 'main.c', c_args: '-DPROGRAM="@0@"'.format(name), include_directories: includes,
    install: is_wheel,
  )
endforeach
