int opreport_main(int argc, char** argv);

int main(int argc, char** argv) {
    return opreport_main(argc, argv);
}
