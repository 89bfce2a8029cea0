#include "apps/command/command_line.hpp"

int main(int argc, char** argv) { return tapewalk::command_line(argc, argv); }
