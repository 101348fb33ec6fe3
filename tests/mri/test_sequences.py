import pytest

from demdx.mri.finding.sequences import OTHER, by_name, by_timing, unwanted

WANTED = {
    "T1w": "MPRAGE GRAPPA2|Accelerated Sag IR-FSPGR|MPR; GradWarp; B1 Correction; N3|MT1; N3m"
    "|t1_mpr_ns_sag_p2_iso|sT1W_3D_TFE|Ax T1 FLAIR|3DT1|T1 pre-contrast|T1 w/o contrast|anat-T1w"
    "|Sag BRAVO|t1_fl3d_sag fa 15|T1 post-op|T1 no IV contrast|T1 FOV 24 cm|T1 senza mdc",
    "T2w": "t2_tse_tra|Axial T2 FSE|T2W_TSE|Ax T2 PROPELLER|Axial PD/T2 FSE",
    "FLAIR": "Axial T2-FLAIR|Sagittal 3D FLAIR|t2_tirm_tra_dark-fluid|t2_spc_da-fl_sag",
    "SWI": "SWI_Images|t2_swi_tra_p2|Ax SWAN|VEN_BOLD",
}
UNWANTED = {
    "localizer": "AAHead_Scout_MPR_sag|3 Plane Localizer|Survey|3-pl T2* FGRE|Loc",
    "calibration": "B1-Calibration PA|ASSET Cal|Field Mapping|gre_field_mapping",
    "diffusion": "Axial DTI|ep2d_diff_3scan_trace_ADC|DWI b1000",
    "post-contrast": "Ax T1 +C|t1_mprage_post|T1 GAD|t1_se_tra_KM|T1ce|FLAIR post contrast"
    "|T1post|T1POST|T1_Gd1|T1 Dotarem|T1 CM|T1 mdc|t1_mprage_sag_pKM|mprageGd",
    "projection": "mIP_Images(SW)|Pha_Images",
    "not of the head": "PD knee|C-Spine T2",
}


def cases(table):
    return [(name, kind) for kind, names in table.items() for name in names.split("|")]


def test_the_names_of_wanted_series():
    assert [(name, by_name(name, {})) for name, _ in cases(WANTED)] == cases(WANTED)
    assert [name for name, _ in cases(WANTED) if unwanted([name], {})] == []
    assert [by_name(name, {}) for name in ("patient1", "visit2", "Axial T2 Star")] == [
        *(None, None, OTHER)
    ]


def test_the_names_of_unwanted_series():
    assert [name for name, kind in cases(UNWANTED) if kind not in str(unwanted([name], {}))] == []


@pytest.mark.parametrize(
    ("header", "kind"),
    [
        ({"ContrastBolusAgent": "Dotarem"}, "post-contrast"),
        ({"ContrastBolusAgent": "NONE"}, "None"),
        ({"ImageType": ["ORIGINAL", "PRIMARY", "DIFFUSION"]}, "diffusion"),
        ({"ImageType": "ORIGINAL PRIMARY P ND"}, "phase"),
        ({"Modality": "CT"}, "not an MR"),
    ],
)
def test_the_header_overrules_an_innocent_name(header, kind):
    assert kind in str(unwanted(["T1"], header))


def timing(repetition, echo, inversion, kind):
    times = {"RepetitionTime": repetition, "EchoTime": echo, "InversionTime": inversion}
    return times | {"ScanningSequence": kind}


def test_timing_tells_what_a_name_does_not():
    assert by_timing(timing(2.3, 0.003, 0.9, "GR IR")) == "T1w"
    assert by_timing(timing(0.5, 0.012, None, "SE")) == "T1w"
    assert by_timing(timing(9, 0.09, 2.5, "SE IR")) == "FLAIR"
    assert by_timing(timing(9, 0.09, None, "EP")) == OTHER
    echoes = [by_name("Axial PD/T2", timing(3, echo, None, "SE")) for echo in (0.011, 0.097)]
    assert echoes == [OTHER, "T2w"]
