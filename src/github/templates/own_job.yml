
  <%&id%>:
<%#needs%>
    needs:<%&.%>
<%/needs%>
<%#awaits_success%>
<%! By default, a job is skipped if any job at all before it was. %>
    if: ${{ !cancelled()<%#needed_ids%> && needs.<%&.%>.result == 'success'<%/needed_ids%> }}
<%/awaits_success%>
<%&body%>
<%#has_files%>
      - id: cuship-upload
        uses: <%&uses.upload%>
        with:
          name: release@<%&id%><%#has_strategy%>@${{ strategy.job-index }}<%/has_strategy%>
          path: |
<%#files%>
            <%&.%>
<%/files%>
          if-no-files-found: error
          overwrite: true
<%/has_files%>
