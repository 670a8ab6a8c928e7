import pytest

from palmary_models.evaluation.entries import ManifestError
from palmary_models.evaluation.manifest import read_source
from palmary_models.terms import Band

CLEAN = "path,palm,band,session,shot\nzoë/1.png,Zoë B,red,1,1\nzoë/2.png,Zoë B,nir,2,1\n"


def read(tmp_path, content, **options):
    manifest = tmp_path / "manifest.csv"
    manifest.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_source(manifest, **options)


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("/", "\\"),
        CLEAN.replace("path,palm", '"Path","PALM"').replace("nir", "NIR"),
        CLEAN.replace("\n", ",\n,,,,\n\n"),
        CLEAN.replace("shot", "shot,note").replace("1,1", '1.0,1,"a, b"'),
        CLEAN.replace("Zoë B", "Zoe\u0308\u00a0B", 1),
        'Palms, "spring; 2026\n\n' + CLEAN.replace(",", ";"),
        "sep=;\n" + CLEAN.replace(",", ";"),
    ],
)
def test_a_manifest_reads_the_same_however_a_spreadsheet_saved_it(tmp_path, saved):
    assert [(e.path, e.palm, e.band, e.session, e.shot) for e in read(tmp_path, saved)] == [
        (tmp_path / "zoë" / "1.png", "Zoë B", Band.RED, 1, 1),
        (tmp_path / "zoë" / "2.png", "Zoë B", Band.NIR, 2, 1),
    ]


def test_path_and_palm_are_enough_and_rows_give_the_order_of_shots(tmp_path):
    entries = read(tmp_path, "palm,path\na,9.png\nb,5.png\na,1.png\n", band=Band.NIR)
    assert [(e.name, e.subject, e.band, e.shot) for e in entries] == [
        ("9.png", "a", Band.NIR, 1),
        ("5.png", "b", Band.NIR, 1),
        ("1.png", "a", Band.NIR, 2),
    ]


def test_a_subject_s_hands_are_separate_palms(tmp_path):
    entries = read(tmp_path, "path,subject,hand\n1.png,ana,L\n2.png,ana,Right\n3.png,bo,\n")
    assert [(e.palm, e.subject, e.hand) for e in entries] == [
        ("ana-left", "ana", "left"),
        ("ana-right", "ana", "right"),
        ("bo", "bo", "unspecified"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "file is empty"),
        ("file,person\n1.png,a\n", "columns 'path' and 'palm'.*'file,person'"),
        ("path,palm\n", "no rows"),
        ("path,palm\n1.png,\n", "No row names a palm"),
        ("path,palm,Palm\n1.png,a,b\n", "Row 1 .*'palm' twice"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
        ("Title\n\n" + CLEAN.replace("nir", "uv"), "Row 5: the band is 'uv'"),
        (CLEAN.replace("2,1", "1.5,1"), "Row 3: the session is '1.5'"),
        (CLEAN + "Total\n", "Row 4: the palm is empty"),
        ("path,palm\n1.png,Silva, Ana\n", "Row 2 has 3 cells"),
        ('path,palm\n1.png,"a\n2.png,b\n', "Row 2: .*line break"),
        ("path,palm\n1.png,#N/A\n", "Row 2: .*spreadsheet error"),
        ("path,palm,hand\n1.png,a,both\n", "Row 2: the hand is 'both'"),
        ("path,palm\n1.png,a\n1.png,b\n", "Rows 2 and 3 both list '1.png'"),
        ("path,palm\n1.png,ana\n2.png,Ana\n", "Rows 2 and 3 spell one name"),
        ("path,palm,shot\n1.png,a,1\n2.png,a,1\n", "Rows 2 and 3 .*same session, shot and band"),
        ("path,subject,palm\n1.png,ana,left\n2.png,bo,left\n", "Rows 2 and 3 .*two subjects"),
    ],
)
def test_a_doubtful_manifest_is_refused_with_its_row_and_cause(tmp_path, content, message):
    with pytest.raises(ManifestError, match=message):
        read(tmp_path, content)


def test_a_missing_manifest_is_named(tmp_path):
    with pytest.raises(ManifestError, match=r"nowhere\.csv: No such file"):
        read_source(tmp_path / "nowhere.csv")


def test_a_folder_gives_shots_in_natural_order_and_skips_litter(tmp_path):
    touch(tmp_path, "a/10.png", "a/2.PNG", "a/Thumbs.db", "a/._2.png", ".git/1.png", "notes.png")
    assert [(e.name, e.palm, e.shot) for e in read_source(tmp_path)] == [
        ("a/2.PNG", "a", 1),
        ("a/10.png", "a", 2),
    ]


def test_words_in_a_file_s_name_give_its_hand_and_band_but_a_surname_does_not(tmp_path):
    touch(tmp_path, "Al Green/Al Green 1.png", "bo/Left/1_nir.png", "bo/Left/1_red.png")
    assert [(e.subject, e.hand, e.band, e.shot) for e in read_source(tmp_path)] == [
        ("Al Green", "unspecified", Band.WHITE, 1),
        ("bo", "left", Band.NIR, 1),
        ("bo", "left", Band.RED, 1),
    ]


def test_folders_of_like_names_share_no_palm_and_no_shot(tmp_path):
    touch(tmp_path, "ana/left.png", "ana-left/1.png", "Zoë/1.png", "Zoe\u0308/2.png")
    assert sorted((e.palm, e.shot) for e in read_source(tmp_path)) == [
        ("Zoë", 1),
        ("Zoë", 2),
        ("ana-left", 1),
        ("ana/left", 1),
    ]


def test_a_folder_without_subfolders_says_how_to_lay_it_out(tmp_path):
    touch(tmp_path, "1.png")
    with pytest.raises(ManifestError, match="subfolder"):
        read_source(tmp_path)
