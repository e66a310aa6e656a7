int opgprof_main(int argc, char** argv);

int main(int argc, char** argv) {
    return opgprof_main(argc, argv);
}
