{
  global: argot_cpu_launch; argot_cpu_architecture; argot_cpu_error; argot_cpu_set_threads;
  local: *;
};
