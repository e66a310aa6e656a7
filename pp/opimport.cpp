int opimport_main(int argc, char** argv);

int main(int argc, char** argv) {
    return opimport_main(argc, argv);
}
