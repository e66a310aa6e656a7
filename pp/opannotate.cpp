int opannotate_main(int argc, char** argv);

int main(int argc, char** argv) {
    return opannotate_main(argc, argv);
}
