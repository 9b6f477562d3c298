#include <corregen.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    /* 600 samples of 3 kinds in two views. The first 60 captions describe other images. */
    static float images[600][9], captions[600][6];
    for (int i = 0; i < 600; i++)
        for (int j = 0; j < 9; j++)
            images[i][j] = (float)(rand() % 100 + 200 * (j % 3 == i % 3));
    for (int i = 0; i < 600; i++)
        for (int j = 0; j < 6; j++)
            captions[i][j] = images[i < 60 ? 599 - i : i][j] + (float)(rand() % 20);
    corregen_matrix image_view = corregen_matrix_of(&images[0][0], 600, 9);
    corregen_matrix caption_view = corregen_matrix_of(&captions[0][0], 600, 6);
    const corregen_matrix *views[] = {&image_view, &caption_view};

    int32_t cluster[600];
    float match[600][2];
    corregen_results results = CORREGEN_INIT(results);
    results.cluster = cluster;
    results.match_probability = &match[0][0];
    if (corregen_fit(views, 2, 3, NULL, NULL, &results, NULL) != CORREGEN_OK) {
        fprintf(stderr, "%s\n", corregen_last_error());
        return 1;
    }
    for (int i = 57; i < 63; i++)
        printf("row %d: cluster %d, match probability %.2f\n", i, cluster[i], match[i][1]);
}
