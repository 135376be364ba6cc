from iiifwr.cli import main

main(prog_name="iiifwr")
