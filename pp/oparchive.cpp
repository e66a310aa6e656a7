#include "pp/terminal/program.h"

int main(int argc, char** argv) {
    return opsift::run_program({"oparchive", {argv, argv + argc}}, opsift::parse_oparchive,
                               opsift::oparchive);
}
