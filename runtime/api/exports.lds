{
  global:
    argot_buffer_*;
    argot_context_*;
    argot_error_*;
    argot_function_*;
    argot_image_*;
    argot_load_plugin;
    argot_program_*;
    argot_sequence_*;
    argot_version;
  local: *;
};
