#include "pp/terminal/program.h"

int main(int argc, char** argv) {
    return opsift::run_program({"opgprof", {argv, argv + argc}}, opsift::parse_opgprof, opsift::opgprof);
}
