int oparchive_main(int argc, char** argv);

int main(int argc, char** argv) {
    return oparchive_main(argc, argv);
}
