{
  global: argot_backend;
  local: *;
};
