# Each starts the program of its name in site-packages. Other builds make one, for the linters.
foreach name : is_wheel ? commands.keys() : ['ncclmem']
  executable(name, 'main.c', c_args: '-DPROGRAM="@0@"'.format(wheel_folder / name), install: is_wheel)
endforeach
