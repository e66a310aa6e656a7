#include "pp/terminal/program.h"

int main(int argc, char** argv) {
    return opsift::run_program({"opannotate", {argv, argv + argc}}, opsift::parse_opannotate,
                               opsift::opannotate);
}
