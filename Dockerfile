FROM python:3.12-slim
COPY . /source
RUN pip install --no-cache-dir "/source[postgres,oidc]" && useradd --create-home proofdesk \
    && install -d -o proofdesk /data
USER proofdesk
ENV PROOFDESK_HOME=/data
VOLUME /data
EXPOSE 8501
ENTRYPOINT ["proofdesk"]
CMD ["serve", "--host", "0.0.0.0"]
