#include "pp/terminal/program.h"

int main(int argc, char** argv) {
    return opsift::run_program({"opimport", {argv, argv + argc}}, opsift::parse_opimport, opsift::opimport);
}
