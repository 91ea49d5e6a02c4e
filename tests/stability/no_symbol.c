/* A library that is no plugin. */
int not_argot_backend;
