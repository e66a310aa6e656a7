#include "pp/terminal/program.h"

int main(int argc, char** argv) {
    return opsift::run_program({"opreport", {argv, argv + argc}}, opsift::parse_opreport, opsift::opreport);
}
